"""What is known of each runner on the morning of its race."""
