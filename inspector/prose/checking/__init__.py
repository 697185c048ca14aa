"""What a text states, held against what it should say."""
