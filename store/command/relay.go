package command

var relayed = form{kind: KindError}

// Relayed returns an error reply with new words, for a command that passes on the error of one that
// it ran, as a script does. The cause stays, and the statistics do not count the error twice.
func (r Reply) Relayed(text string) Reply { return Reply{&relayed, r.n, oneLine(text)} }

// isRelayed reports whether an error reply came from [Reply.Relayed].
func (r Reply) isRelayed() bool { return r.form == &relayed }
