"""Mass concrete: how much heat may this mix release before the raft cracks?"""
