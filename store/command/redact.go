package command

import "slices"

// redact returns a command's arguments without the passwords in them.
func redact(spec *Spec, args []string) []string {
	var secret func(i int) bool
	switch spec.Name {
	case "auth":
		secret = func(i int) bool { return i > 0 }
	case "hello":
		secret = func(i int) bool { return i > 2 && (is(args[i-1], "auth") || is(args[i-2], "auth")) }
	case "config|set":
		secret = func(i int) bool { return i > 2 && i%2 == 1 && isSecretSetting(args[i-1]) }
	default:
		return args
	}
	shown := slices.Clone(args)
	for i := range shown {
		if secret(i) {
			shown[i] = "(redacted)"
		}
	}
	return shown
}

// isSecretSetting also knows the settings of Redis and Valkey that marrow refuses, as a client may still send them.
func isSecretSetting(name string) bool {
	return containsWord([]string{
		"requirepass", "masterauth", "masteruser", "primaryauth", "primaryuser", "tls-key-file-pass", "tls-client-key-file-pass",
	}, name)
}
