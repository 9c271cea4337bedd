"""Whether the profile names a true cause where one variant is much slower than another."""
