"""The analysis behind `investigate`: arrays in, findings out."""
