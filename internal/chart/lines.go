package chart

import (
	"cmp"
	"math"
	"slices"

	"github.com/go-analyze/charts/chartdraw"
)

// Lines is a chart of curves, with a logarithmic X axis and a Y axis that starts at 0.
type Lines struct {
	Title string
	X, Y  Axis
	Lines []Line
}

// Axis has a name, and says how to write its values.
type Axis struct {
	Name   string
	Format func(float64) string
}

// Line is a named curve. Its points may come in any order.
type Line struct {
	Name   string
	Points []Point
}

// Point has an X above 0, and a Y of at least 0.
type Point struct{ X, Y float64 }

// SVG draws the chart.
func (l Lines) SVG() ([]byte, error) {
	c := frame(l.Title, 460)
	var xs []float64
	var top float64
	for i, line := range l.Lines {
		series := chartdraw.ContinuousSeries{Name: line.Name, Style: lineStyle(i)}
		for _, p := range slices.SortedFunc(slices.Values(line.Points), func(a, b Point) int { return cmp.Compare(a.X, b.X) }) {
			if !drawable(p.X) || p.X == 0 || !drawable(p.Y) {
				return nil, errRange
			}
			series.XValues, series.YValues = append(series.XValues, math.Log10(p.X)), append(series.YValues, p.Y)
			xs, top = append(xs, p.X), max(top, p.Y)
		}
		c.Series = append(c.Series, series)
	}
	if len(xs) == 0 {
		return nil, errEmpty
	}
	c.XAxis.Name, c.XAxis.Ticks = l.X.Name, logTicks(xs, l.X.Format)
	c.YAxis.Name, c.YAxis.Ticks = l.Y.Name, roundTicks(top, l.Y.Format)
	c.YAxis.NameStyle.TextRotationDegrees = 270
	c.YAxis.GridMajorStyle, c.YAxis.GridMinorStyle = grid, grid
	c.Background.Padding.Left += 24
	c.Background.Padding.Right += legendWidth
	c.Elements = []chartdraw.Renderable{l.legend}
	return render(c)
}

func lineStyle(i int) chartdraw.Style {
	color := palette[i%len(palette)]
	style := chartdraw.Style{StrokeColor: color, StrokeWidth: 2, DotColor: color, DotWidth: 2.5}
	if i >= len(palette) {
		style.StrokeDashArray = dashes
	}
	return style
}

// logTicks marks the points' own positions, but for those that would crowd the one before.
func logTicks(xs []float64, format func(float64) string) []chartdraw.Tick {
	slices.Sort(xs)
	low, high := math.Log10(xs[0]), math.Log10(xs[len(xs)-1])
	// From the ratio, since high-low need not be 0 for equal points where a multiplication is fused with it, as on arm64.
	span := cmp.Or(math.Log10(xs[len(xs)-1]/xs[0]), 1)
	ticks := []chartdraw.Tick{{Value: low - span/25}} // the first and the last set the range
	for i, x := range xs {
		const room = 75 // characters along the axis
		tick, before := chartdraw.Tick{Value: math.Log10(x), Label: format(x)}, ticks[len(ticks)-1]
		if i == 0 || (tick.Value-before.Value)/span*room >= float64(len(tick.Label)+len(before.Label))/2+1 {
			ticks = append(ticks, tick)
		}
	}
	return append(ticks, chartdraw.Tick{Value: high + span/25})
}

const legendWidth = 150

// legend goes beside the plot, since the library's own covers the curves.
func (l Lines) legend(r chartdraw.Renderer, canvas chartdraw.Box, defaults chartdraw.Style) {
	for i, line := range l.Lines {
		x, y := canvas.Right+20, canvas.Top+10+22*i
		lineStyle(i).GetStrokeOptions().WriteDrawingOptionsToRenderer(r)
		r.MoveTo(x, y)
		r.LineTo(x+26, y)
		r.Stroke()
		r.ResetStyle()
		chartdraw.Draw.Text(r, line.Name, x+34, y+4, text.InheritFrom(defaults))
	}
}
