// Package httplimit puts a [limit.Limiter] in front of an [http.Handler].
//
// A request over the limit gets 429 Too Many Requests, with a Retry-After in seconds, rounded up.
// If the limiter cannot decide, the request gets 503 Service Unavailable, unless [Options.FailOpen] is set.
package httplimit
