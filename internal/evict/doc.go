// Package evict decides which key is worth least. It knows nothing of keys: its
// caller keeps a [Usage] with each, reports accesses, and ranks the entries that
// a [Sampler] picks from its table.
//
// # Adaptive
//
// Adaptive learns when keys come back. A key's class says how often it has been
// reused and how long its last absence was. For each class the model counts, by
// age, the keys that returned and the keys that could have. From those odds it
// works out the hits that a key of any class and age can still be expected to
// give for each unit of time that it is kept, and that is the key's rank.
//
// Time is counted in admissions, not requests or seconds. Admissions are what
// push keys out, and the clock stands still while a store only serves hits: a
// read of a key already seen in this tick writes nothing at all.
//
// Evicted keys leave a 4-byte ghost, so that the model also sees returns that
// came too late, and a key that comes back keeps its class.
package evict
