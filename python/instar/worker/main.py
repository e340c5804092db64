"""main.py ADAPTER: a worker that answers Instar's requests with an adapter, such as tabular or flower."""

import os
import sys

# The guard also matters to multiprocessing, which imports this file again with the user's folder in front.
if __name__ == "__main__":
    # Once this copy of the package is imported, no other module named instar can take its place.
    own_folder = os.path.dirname(os.path.realpath(__file__))
    sys.path = [os.path.dirname(os.path.dirname(own_folder)), *(p for p in sys.path if p != own_folder)]
    from instar.worker.loop import serve

    serve(sys.argv[1])
