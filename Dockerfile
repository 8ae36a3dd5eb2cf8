FROM python:3.11-slim

WORKDIR /source
COPY requirements.txt .
RUN pip install --no-cache-dir --requirement requirements.txt
COPY . .
RUN pip install --no-cache-dir --no-deps . \
    && useradd --uid 1000 --home-dir /data --create-home wunderland

USER wunderland
WORKDIR /data
# The world's folder and the cache of models are both in the volume.
ENV WUNDERLAND_HOME=/data/world PYTHONUNBUFFERED=1
VOLUME /data
EXPOSE 8000
CMD ["wunderland", "up", "--host", "0.0.0.0"]
