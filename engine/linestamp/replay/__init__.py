"""Run log files through the pipeline that the sidecar uses."""
