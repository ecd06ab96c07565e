"""A test's working, on its pile's page. A method without a panel of its own gets the default one."""
