package main

import (
	"io"
	"os"

	"golang.org/x/term"

	"github.com/marrow/marrow/inspect"
)

func isTerminal(stream any) bool {
	f, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}

// textOptions suits pictures to where they go. What is not a terminal gets plain text of the usual width.
func textOptions(out io.Writer) inspect.TextOptions {
	if !isTerminal(out) {
		return inspect.TextOptions{}
	}
	width, _, _ := term.GetSize(int(out.(*os.File).Fd()))
	return inspect.TextOptions{Width: max(width, 0), Color: os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"}
}
