"""What the app and `castwell init` write into a job's folder."""
