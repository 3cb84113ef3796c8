"""Who is asking: users, tokens and the first admin."""
