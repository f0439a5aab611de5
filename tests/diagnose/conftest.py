import platform

import pytest

from support import ROOT


@pytest.fixture
def sample(venv):
    """Installs folders of the sample wheels, which really crash."""
    if (platform.system(), platform.machine()) != ("Linux", "x86_64"):
        pytest.skip("the samples are for Linux on x86-64")

    def install(*folders):
        for folder in folders:
            venv.install_wheels(*(ROOT / "sample_wheels" / folder).glob("*.whl"))
        return venv

    return install
