// Package limit limits how often something may happen for each of many keys, by a
// [TokenBucket], a [FixedWindow] or an exact [SlidingWindow].
//
// A [Limiter] applies one rule. Each [Decision] says whether the call may go ahead, how much
// is left, and exactly when to come back. A refused call spends nothing. The counts are kept
// by a [Backend]: by default [Local], inside this process. Package httplimit has middleware.
//
// # Memory
//
// Local keeps a 128-bit seeded digest of each key and never the key, so a huge key costs no
// more than a short one. A key is freed a second or two after its allowance is whole again,
// and never before, since forgetting it would admit more. At [Local.MaxMemory] a call
// that needs more memory is refused with [ErrFull].
//
// Everything here is safe for concurrent use.
package limit
