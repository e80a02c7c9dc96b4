"""What tables, the lab and the simulator share in a server."""
