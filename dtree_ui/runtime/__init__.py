"""Run background jobs, share the processor among them, compile kernels and free memory."""
