// Package chart draws lines and bars as SVG, to stand alone or to sit inside an HTML page.
// Labels stay text, whatever they hold. It is the only user of the plotting library.
package chart

import (
	"bytes"
	"errors"
	"math"

	"github.com/go-analyze/charts/chartdraw"
	"github.com/go-analyze/charts/chartdraw/drawing"
)

const (
	width = 860
	// The library lays text out in Roboto. These fonts are about as wide, unlike some systems' sans-serif.
	css = `text{font-family:Roboto,Arial,Helvetica,"Liberation Sans",sans-serif!important;white-space:pre}`
)

var (
	errEmpty = errors.New("chart: nothing to draw")
	errRange = errors.New("chart: a value is negative or not finite")

	ink  = drawing.Color{R: 0x24, G: 0x29, B: 0x2f, A: 0xff}
	text = chartdraw.Style{FontStyle: chartdraw.FontStyle{FontSize: 10, FontColor: ink}}
	grid = chartdraw.Style{StrokeColor: drawing.Color{R: 0xe1, G: 0xe4, B: 0xe8, A: 0xff}, StrokeWidth: 1}

	// palette is Okabe and Ito's, which the colour-blind can tell apart, without its yellow.
	palette = []drawing.Color{
		{R: 0x00, G: 0x72, B: 0xb2, A: 0xff}, {R: 0xd5, G: 0x5e, B: 0x00, A: 0xff}, {R: 0x00, G: 0x9e, B: 0x73, A: 0xff},
		{R: 0xcc, G: 0x79, B: 0xa7, A: 0xff}, {R: 0xe6, G: 0x9f, B: 0x00, A: 0xff}, {R: 0x56, G: 0xb4, B: 0xe9, A: 0xff},
	}
	dashes = []float64{6, 4}
)

// frame returns a chart with no series, and with its Y axis on the left.
func frame(title string, height int) chartdraw.Chart {
	c := chartdraw.Chart{
		Title: title, TitleStyle: chartdraw.Style{FontStyle: chartdraw.FontStyle{FontSize: 12, FontColor: ink}},
		Width: width, Height: height,
		Background:     chartdraw.Style{Padding: chartdraw.Box{Top: 12, Left: 16, Right: 24, Bottom: 10, IsSet: true}},
		XAxis:          chartdraw.XAxis{Style: text, NameStyle: text},
		YAxis:          chartdraw.YAxis{Style: text, NameStyle: text, AxisType: chartdraw.YAxisSecondary},
		YAxisSecondary: chartdraw.YAxis{Style: chartdraw.Hidden()},
	}
	if title != "" {
		c.Height += 36
		c.Background.Padding.Top += 36
	}
	return c
}

func render(c chartdraw.Chart) ([]byte, error) {
	var svg bytes.Buffer
	if err := c.Render(chartdraw.SVGWithCSS(css, ""), &svg); err != nil {
		return nil, err
	}
	return svg.Bytes(), nil
}

func drawable(v float64) bool { return v >= 0 && !math.IsInf(v, 1) }

// roundTicks goes from 0 to at least top, in a few steps of 1, 2 or 5 times a power of ten.
func roundTicks(top float64, format func(float64) string) (ticks []chartdraw.Tick) {
	const most = 8
	if top == 0 {
		top = 1
	}
	step := math.Pow(10, math.Floor(math.Log10(top/most)))
	for _, factor := range []float64{2, 2.5, 2} {
		if top/step > most {
			step *= factor
		}
	}
	for i := range int(math.Ceil(top/step)) + 1 {
		v := float64(i) * step
		ticks = append(ticks, chartdraw.Tick{Value: v, Label: format(v)})
	}
	return ticks
}
