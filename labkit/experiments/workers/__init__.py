"""Where runs are made: in this process, on a local pool or on a Dask cluster."""
