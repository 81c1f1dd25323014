package command

import (
	"sync/atomic"

	"github.com/marrow/marrow/internal/bridge"
	"github.com/marrow/marrow/internal/clock"
	"github.com/marrow/marrow/store"
)

// Engine is a table of commands over one store, with what its connections share:
// settings, statistics and the list of clients. It is safe for concurrent use.
type Engine struct {
	db      *store.DB
	table   *table
	gates   []func(*Call) Reply
	clients clients

	settings settings
	info     []InfoSection
	shutdown []func()
	disk     Disk // may be nil

	uptime    clock.Uptime
	runID     string
	stats     callStats
	slowLog   slowLog
	spikes    latencyMonitor
	hotKeys   hotKeys
	awaiting  atomic.Int64 // clients blocked in WAIT or WAITAOF
	lazyFreed atomic.Int64 // keys that flushes have left to the collector

	scriptsMayDebug atomic.Bool
	abandoned       atomic.Bool // SHUTDOWN NOSAVE has given up on a running script
}

// Extension adds to an [Engine]. Every field is optional.
type Extension struct {
	// Groups holds commands, which replace any of the same name.
	Groups []Group
	// Settings replace any of the same name.
	Settings []Setting
	Info     []InfoSection
	// Gate is asked before each command that a Conn is given, with no lock held.
	// It may wait. An error reply refuses the command, and the zero Reply lets it run.
	// Any other lets it run too, but warns that the store is held, so UNWATCH must not wait for it.
	Gate func(*Call) Reply
	// Around is called in place of the Run of each command that may write, inside EXEC and scripts too. It calls run.
	Around func(c *Call, run func(*Call) Reply) Reply
	// Shutdown is all that SHUTDOWN does besides saving, and without one SHUTDOWN fails.
	// It runs on the client's goroutine, so it must not wait for the clients to end.
	Shutdown func()
	// Disk serves SAVE and its kin, which fail without one.
	Disk Disk
}

// InfoSection adds fields to a section of INFO, such as "Stats", or makes a new one.
// A field replaces an earlier one of the same name.
type InfoSection struct {
	Name string
	// Fields is called from any goroutine, perhaps inside a transaction, and so must not use the store.
	Fields func(add func(name, value string))
	Reset  func() // for CONFIG RESETSTAT; may be nil
}

// New returns an Engine whose connections start in db's database. It starts no goroutine.
func New(db *store.DB, extensions ...Extension) *Engine {
	e := &Engine{db: db, runID: newRunID()}
	e.uptime.Start()
	groups := append(builtinGroups(), absentGroups()...)
	e.settings.add(storeSettings()...)
	if db != nil {
		extensions = append([]Extension{e.measuring(), e.clientsExtension(), {Settings: append(constantSettings(), inertSettings()...)}, logExtension(db)}, extensions...)
	}
	for _, x := range extensions {
		if x.Disk != nil {
			e.disk = x.Disk
		}
		groups, e.info = append(groups, x.Groups...), append(e.info, x.Info...)
		e.settings.add(x.Settings...)
		if x.Gate != nil {
			e.gates = append(e.gates, x.Gate)
		}
		if x.Shutdown != nil {
			e.shutdown = append(e.shutdown, x.Shutdown)
		}
	}
	if db != nil && e.hasFiles() {
		e.gates = append(e.gates, diskGate(bridge.EngineOf(db)))
	}
	e.table = newTable(groups)
	for _, x := range extensions {
		e.table.surround(x.Around)
	}
	e.stats.init(len(e.table.specs))
	return e
}
