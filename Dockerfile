FROM rust:1.95-trixie AS build
WORKDIR /source
COPY . .
RUN cargo build --release --locked -p lorekeep && mkdir /data

# It has the C library and the root certificates, and no shell.
FROM gcr.io/distroless/cc-debian13:nonroot
COPY --from=build /source/target/release/lorekeep /usr/local/bin/lorekeep
COPY --from=build --chown=65532:65532 --chmod=700 /data /data
ENV LOREKEEP_ADDR=0.0.0.0:7411 LOREKEEP_DATA_DIR=/data LOREKEEP_MODEL_DIR=/data/models
USER 65532:65532
VOLUME /data
EXPOSE 7411
HEALTHCHECK --interval=1m --start-period=1m CMD ["lorekeep", "status"]
ENTRYPOINT ["lorekeep"]
CMD ["serve"]
