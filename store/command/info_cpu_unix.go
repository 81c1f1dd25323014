//go:build unix

package command

import (
	"syscall"
	"time"
)

// cpuUse returns the processor time of the whole process, and of its children.
func cpuUse() []cpuTime {
	var self, children syscall.Rusage
	if syscall.Getrusage(syscall.RUSAGE_SELF, &self) != nil || syscall.Getrusage(syscall.RUSAGE_CHILDREN, &children) != nil {
		return nil
	}
	return []cpuTime{
		{"used_cpu_sys", time.Duration(self.Stime.Nano())},
		{"used_cpu_user", time.Duration(self.Utime.Nano())},
		{"used_cpu_sys_children", time.Duration(children.Stime.Nano())},
		{"used_cpu_user_children", time.Duration(children.Utime.Nano())},
	}
}
