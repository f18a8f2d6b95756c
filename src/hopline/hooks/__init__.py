"""What the program that embeds Hopline registers: verifiers, actions and the authorizer."""
