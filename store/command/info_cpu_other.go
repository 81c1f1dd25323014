//go:build !unix

package command

// cpuUse has no figures where there is no getrusage.
func cpuUse() []cpuTime { return nil }
