import pytest

from bench.models import development_models
from tests.support import program


@pytest.fixture(scope="session")
def models(tmp_path_factory):
    return development_models(tmp_path_factory.mktemp("models"))


@pytest.fixture
def pp_ocr(configure, models):
    configure(MUNCHABLE_OCR_ENGINE="pp-ocr", MUNCHABLE_OCR_MODELS=models)


@pytest.fixture
def tesseract(configure):
    program("tesseract")
    configure(MUNCHABLE_OCR_ENGINE="tesseract")


@pytest.fixture(params=["pp_ocr", "tesseract"])
def either_engine(request):
    request.getfixturevalue(request.param)
