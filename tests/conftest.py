import pkgutil

from hypothesis import HealthCheck, settings

from tests import support

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

pytest_plugins = [module.name for module in pkgutil.iter_modules(support.__path__, "tests.support.")]
