"""What one query, and all of them together, may take."""

import os

MAX_QUERY_CHARACTERS = 1_000_000
MAX_NESTING = 64
MAX_ROWS = 1_000_000
MAX_ANSWER_BYTES = 256 << 20
MAX_PEER_BYTES = 128 << 20
MAX_GATHERED_BYTES = 512 << 20  # by all queries in flight
MAX_IN_FLIGHT = 128  # for users' queries, and again for peers' requests
WORKERS = min(8, max(4, 2 * (os.cpu_count() or 1)))  # more would only take memory
WORKER_MEMORY_MB = 2048
LONG_JOB_SECONDS = 3.0
MAX_LONG_JOBS = WORKERS * 3 // 4  # so that quick queries always find one
MAX_QUEUE_SECONDS = 10.0
