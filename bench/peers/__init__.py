"""What people run without clplay. Each script takes a platform index, a device index and a file."""
