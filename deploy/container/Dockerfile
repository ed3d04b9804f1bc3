# From the project's root: docker build -f deploy/container/Dockerfile -t coldflame .
FROM rust:1.95-bookworm AS build
WORKDIR /source
# With .cargo/config.toml, whose flag keeps `%` quick in mods on Arm.
COPY . .
RUN --mount=type=cache,target=/usr/local/cargo/registry --mount=type=cache,target=/source/target \
    cargo build --release --locked --package coldflame-server \
    && deploy/container/assemble target/release/coldflame /image

FROM scratch
COPY --from=build /image /
USER 10001:10001
# HTTP listens on the container's every address, for Prometheus. Publish it to loopback or a private network only.
ENV COLDFLAME_CONFIG=/etc/coldflame/coldflame.toml \
    COLDFLAME_SERVER_DATA_DIR=/data \
    COLDFLAME_HTTP_LISTEN=0.0.0.0:11998 \
    SQLITE_TMPDIR=/data
VOLUME /data
EXPOSE 11999/udp 11998/tcp
HEALTHCHECK --interval=10s --timeout=6s --start-period=2m CMD ["/usr/bin/coldflame", "health"]
ENTRYPOINT ["/usr/bin/coldflame"]
