FROM golang:1.27 AS builder
WORKDIR /workspace
COPY . .
RUN CGO_ENABLED=0 go build -o hibernator .

FROM scratch
COPY --from=builder /workspace/hibernator /hibernator
ENTRYPOINT ["/hibernator"]
