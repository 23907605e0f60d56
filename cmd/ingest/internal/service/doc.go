// Package service is `ingest serve`: the cameras of a file, their status on NATS,
// Prometheus metrics, a health endpoint and the live page.
package service
