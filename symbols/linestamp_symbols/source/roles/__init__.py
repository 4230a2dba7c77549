"""What a syntax node can mean. A language maps its node types to these."""
