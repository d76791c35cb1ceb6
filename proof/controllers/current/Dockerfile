FROM golang:1.27 AS builder
WORKDIR /workspace
COPY . .
RUN CGO_ENABLED=0 go build -o queue-operator .

FROM scratch
COPY --from=builder /workspace/queue-operator /queue-operator
ENTRYPOINT ["/queue-operator"]
