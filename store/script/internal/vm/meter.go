package vm

import (
	"math"
	"runtime/metrics"
	"time"
)

// Work is counted in steps, each about one instruction.
const (
	stepsPerPause = 1 << 13
	bytesPerStep  = 64
	errorSteps    = 200

	// One instruction can compare or hash a whole string, so long strings make pauses more frequent.
	longString       = 16 << 10
	minStepsPerPause = 8

	// heavy is the allocation, by the whole process, after which a machine is not reused.
	heavy = 8 << 20
)

// A meter decides when to pause, and when to measure the script's memory.
//
// Measuring walks all that the script can reach, so it waits until the limit is in doubt. The
// process's allocation count bounds the script's; other goroutines can only make it measure sooner.
type meter struct {
	fuel    int64 // steps until the next pause
	due     int64 // steps from then until memory is checked
	largest int64 // string so far
	limit   int64
	outside int64 // see Hold

	measured    bool
	live        int64 // at the last measurement
	first, mark int64 // the process's allocation count at the first and at the last measurement
	sample      [1]metrics.Sample
}

func (m *meter) start(limit int64) {
	m.limit, m.due = min(limit, math.MaxInt/2), stepsPerPause
	m.refuel()
}

func (m *meter) refuel() {
	m.fuel = stepsPerPause
	if m.largest > longString {
		m.fuel = max(minStepsPerPause, stepsPerPause*longString/m.largest)
	}
	m.due -= m.fuel
}

func (m *meter) note(size int64) { m.largest = max(m.largest, size) }

func (m *meter) allocated() int64 {
	m.sample[0].Name = "/gc/heap/allocs:bytes"
	metrics.Read(m.sample[:])
	return int64(m.sample[0].Value.Uint64())
}

func (m *meter) light() bool { return !m.measured || m.allocated()-m.first < heavy }

// Work counts n steps of a library function, and may stop the script.
func (m *VM) Work(n int) {
	if m.fuel -= int64(n); m.fuel < 0 {
		m.pause(0)
	}
}

// Reserve must come before making a string whose size the script chooses. It stops the
// script unless there is room.
func (m *VM) Reserve(size int64) {
	m.note(size)
	m.reserve(size)
}

// ReserveItems is [VM.Reserve] for an array of n values.
func (m *VM) ReserveItems(n int) { m.reserve(int64(n) * valueSize) }

func (m *VM) reserve(size int64) {
	if size > m.limit/16 {
		m.fuel, m.due = -1, 0
	}
	if m.fuel -= size / bytesPerStep; m.fuel < 0 {
		m.pause(size)
	}
}

// Hold is [VM.Reserve] for memory outside Lua, which counts until the script ends.
func (m *VM) Hold(size int64) {
	m.reserve(size)
	m.outside += size
}

// pause stops the script if the host says so, or if it has no room for so many more bytes.
func (m *VM) pause(wanted int64) {
	if err := m.Host.Poll(); err != nil {
		m.Stop(err)
	}
	if m.due += m.fuel; m.due < 0 {
		m.due = stepsPerPause
		m.checkRoom(wanted)
	}
	m.refuel()
}

func (m *VM) checkRoom(wanted int64) {
	room := m.limit - m.outside - wanted
	if m.measured && room >= m.live {
		// Near the limit, some slack keeps a script from being measured at every pause.
		if m.allocated()-m.mark <= max(room-m.live, m.limit/4) {
			return
		}
	}
	if m.measure() > room {
		m.Stop(ErrMemory)
	}
}

// A pacer is the context that gopher-lua consults before each instruction.
type pacer struct{ m *VM }

func (p pacer) Done() <-chan struct{} {
	p.m.Work(1)
	return nil
}

func (pacer) Deadline() (time.Time, bool) { return time.Time{}, false }
func (pacer) Err() error                  { return nil }
func (pacer) Value(any) any               { return nil }
