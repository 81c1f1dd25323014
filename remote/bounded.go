package remote

import "context"

// bounded returns what call does, or the context's error as soon as that ends. go-redis heeds a context
// during I/O only under ContextTimeoutEnabled, and even then only its deadline.
//
// A call that is left behind may still reach the server. It runs until the client's own timeouts or
// its Close end it, so it must share no memory with the caller but its result.
func bounded[T any](ctx context.Context, call func(context.Context) (T, error)) (none T, err error) {
	if ctx.Done() == nil {
		return call(ctx)
	}
	if err := ctx.Err(); err != nil {
		return none, err
	}
	type result struct {
		value T
		err   error
	}
	done := make(chan result, 1)
	go func() {
		value, err := call(ctx)
		done <- result{value, err}
	}()
	select {
	case r := <-done:
		return r.value, r.err
	case <-ctx.Done():
		return none, ctx.Err()
	}
}

// boundedDo is [bounded] for a call with no result.
func boundedDo(ctx context.Context, call func(context.Context) error) error {
	_, err := bounded(ctx, func(ctx context.Context) (struct{}, error) { return struct{}{}, call(ctx) })
	return err
}
