"""Every write that a user can ask for, with its role check and its audit entry."""
