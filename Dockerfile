FROM python:3.11-slim-bookworm

RUN apt-get update \
    && apt-get install -y --no-install-recommends tesseract-ocr \
        tesseract-ocr-eng tesseract-ocr-fra tesseract-ocr-deu \
        tesseract-ocr-spa tesseract-ocr-ita tesseract-ocr-nld \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home munchable

WORKDIR /srv/munchable
COPY requirements.txt .
RUN pip install --no-cache-dir -r requirements.txt
COPY . .
RUN pip install --no-cache-dir --no-deps -e . && python -m compileall -q .

USER munchable
# The label reader's models. If they cannot be fetched, Tesseract reads.
RUN munchable models

EXPOSE 8000
CMD ["granian", "--interface", "wsgi", "--host", "0.0.0.0", "--workers", "2", \
     "--blocking-threads", "8", "--respawn-failed-workers", "--log-level", "warning", "wsgi:app"]
