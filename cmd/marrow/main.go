// Marrow is the command-line companion of the marrow library.
//
//	marrow serve          serve a store to Redis clients
//	marrow replay TRACE   compare eviction policies on a trace of one key a line
//	marrow check PATH     verify saved data, or repair it into a copy
//	marrow shell [FILE]   try commands at a prompt, and see how keys are stored
//	marrow report FILE    show what uses the memory in an RDB file
//	marrow explain TOPIC  step through a lesson on the real code
//	marrow slot KEY...    print the Cluster slot of each key
//
// It exits with 0 on success, 1 if the work failed, and 2 if the command line is wrong.
// Check adds 3 for damage, and 4 for data that marrow cannot hold.
package main

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/marrow/marrow/internal/escape"
)

const (
	exitFailure = 1
	exitUsage   = 2
)

// A failure is an error in doing a command's work. All other errors are in the command line.
type failure struct{ error }

// failed marks the outcome of a command's work.
func failed(err error) error {
	if err == nil {
		return nil
	}
	return failure{err}
}

// A status is the exit code of a command that has already said why.
type status int

func (s status) Error() string { return fmt.Sprint("exit status ", int(s)) }

func main() { os.Exit(execute(newRootCommand())) }

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:           "marrow",
		Short:         "Tools for marrow, the inside of Redis as a Go library",
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.AddCommand(newServeCommand(), newReplayCommand(), newCheckCommand(), newReportCommand(), newShellCommand(), newExplainCommand(), newSlotCommand())
	return root
}

// oneArg is [cobra.ExactArgs] with an error that says what the argument is.
func oneArg(what string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) != 1 {
			return fmt.Errorf("%s takes one %s, but got %d arguments", cmd.Name(), what, len(args))
		}
		return nil
	}
}

// execute runs root, reports any error, and returns the exit code.
func execute(root *cobra.Command) int {
	cmd, err := root.ExecuteC()
	if err == nil {
		return 0
	}
	if s, ok := errors.AsType[status](err); ok {
		return int(s)
	}
	root.PrintErr("marrow: ")
	for line := range strings.SplitSeq(err.Error(), "\n") { // the system's errors do not quote names
		root.PrintErrln(escape.Text(strings.ReplaceAll(line, "\t", "  ")))
	}
	if errors.As(err, new(failure)) {
		return exitFailure
	}
	root.PrintErrf("Run '%s --help' for usage.\n", cmd.CommandPath())
	return exitUsage
}
