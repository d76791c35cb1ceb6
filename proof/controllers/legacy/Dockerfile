FROM golang:1.27 AS builder
WORKDIR /workspace
COPY . .
RUN CGO_ENABLED=0 go build -o report-operator .

FROM scratch
COPY --from=builder /workspace/report-operator /report-operator
ENTRYPOINT ["/report-operator"]
