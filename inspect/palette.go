package inspect

// swatch is the colours of a box.
type swatch struct{ fill, edge string }

// theme is the colours of a whole picture.
type theme struct {
	card       swatch
	ink, faint string
	tones      [changedTone + 1]swatch
}

// changedTone is how a highlighted cell of any tone is painted.
const changedTone = Gap + 1

func (c Cell) paint() Tone {
	if c.Changed {
		return changedTone
	}
	return c.Tone.known()
}

var light = theme{swatch{"#ffffff", "#d1d9e0"}, "#1f2328", "#535c66", [...]swatch{
	Plain:       {"#f3f5f7", "#9aa4af"},
	Meta:        {"#e1edff", "#5b8fdc"},
	Data:        {"#ddf5e3", "#2f9e57"},
	Link:        {"#efe6ff", "#9871d9"},
	Special:     {"#ffe2e2", "#dd5f63"},
	Spare:       {"#ffffff", "#b8c0c8"},
	Gap:         {"none", "none"},
	changedTone: {"#ffe9a3", "#d98a00"},
}}

var dark = theme{swatch{"#0f141b", "#343c46"}, "#e8eef4", "#adb7c2", [...]swatch{
	Plain:       {"#1f252d", "#66717d"},
	Meta:        {"#152b4b", "#5590e8"},
	Data:        {"#12331f", "#3fb56a"},
	Link:        {"#2b2048", "#a683ea"},
	Special:     {"#481c1f", "#ec7074"},
	Spare:       {"#0f141b", "#4a535e"},
	Gap:         {"none", "none"},
	changedTone: {"#54400a", "#f2b632"},
}}
