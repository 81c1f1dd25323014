package store

// Refusal is for the bridge.
func (e *engine) Refusal() error { return (&commands{engine: e}).refusal() }
