# Build from the project's root: docker build -f deploy/image/Dockerfile -t stream-sentiment .
FROM python:3.13.7-slim-bookworm

# Numba files compiled code under the CPU's name and features. With the generic ones, what the
# build machine compiled is found on every machine of that architecture.
ENV NUMBA_CPU_NAME=generic
ENV NUMBA_CACHE_DIR=/tmp/kernels
ENV PATH=/opt/stream-sentiment/bin:$PATH
ENV PYTHONUNBUFFERED=1

ARG EXTRAS=s3
# The source is mounted, not copied, so that it leaves no layer behind.
RUN --mount=type=bind,target=/src sh /src/deploy/image/install.sh /opt/stream-sentiment "$EXTRAS"
# A new volume takes its owner from the folder that it is mounted on.
RUN useradd --uid 10001 --user-group --no-create-home stream-sentiment \
    && install -d -o 10001 -g 10001 /var/lib/stream-sentiment

USER 10001:10001
EXPOSE 9108 9109
ENTRYPOINT ["/opt/stream-sentiment/bin/entrypoint"]
CMD ["--help"]
