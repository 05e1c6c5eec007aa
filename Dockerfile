FROM python:3.11-slim

RUN apt-get update \
 && apt-get install --yes --no-install-recommends git openssh-client tini \
 && rm -rf /var/lib/apt/lists/* \
 && useradd --create-home --uid 10001 codewell \
 && install --directory --owner codewell --mode 700 /data \
 && install --directory --owner codewell /opt/codewell/models

ENV PATH=/opt/codewell/bin:$PATH \
    HF_HOME=/opt/codewell/models \
    KF_RULE_CACHE_DIR=/data/cache/kingfisher \
    CODEWELL_HOME=/data

COPY pyproject.toml constraints.txt README.md LICENSE /src/
COPY src /src/src
RUN python -m venv /opt/codewell \
 && pip install --no-cache-dir --constraint /src/constraints.txt "/src[agents,julia,letta,ocaml,perl,s3]"

USER 10001
# `doctor` downloads the default model and embeds with it, so a broken image fails to build.
RUN CODEWELL_HOME=/tmp/doctor KF_RULE_CACHE_DIR=/tmp/doctor/rules codewell doctor \
 && rm -rf /tmp/doctor \
 && chmod --recursive a+rX "$HF_HOME"

WORKDIR /data
VOLUME /data
EXPOSE 8000
HEALTHCHECK --start-period=30s \
  CMD ["python", "-c", "import urllib.request as web; web.urlopen('http://127.0.0.1:8000/health', timeout=10)"]

# tini reaps the helpers that git leaves behind.
ENTRYPOINT ["tini", "--", "codewell"]
CMD ["serve", "--host", "0.0.0.0"]
