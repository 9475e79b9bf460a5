import os

from hypothesis import settings

os.environ["GPU_PLATFORM_OFFLINE"] = "1"

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")
