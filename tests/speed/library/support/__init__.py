"""What the library's speed programs share."""
