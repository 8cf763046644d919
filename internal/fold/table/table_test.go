package table

import (
	"testing"

	"token-optimizer/internal/fold/foldtest"
)

var pods = "NAME     READY   STATUS    AGE\n" + foldtest.Repeat(10, "web-%02[1]d   1/1     Running   %[1]dm")

func TestFold(t *testing.T) {
	ragged := foldtest.Repeat(3, "a  line of prose %[1]d\nanother,wider-one  %[1]d")
	calendar := "Mo Tu We    Mo Tu We\n    1  2           1\n" + foldtest.Repeat(4, " %[1]d 1%[1]d 2%[1]d     %[1]d 1%[1]d 2%[1]d")
	tree := foldtest.Repeat(2, "%[1]d      40   shop\n%[1]d      30     shop.cart\n%[1]d      20       shop.tax\n%[1]d      10     shop.pen")
	for name, c := range map[string]struct{ input, want string }{
		"padding goes": {foldtest.Repeat(5, "file%[1]d       %[1]d kB     ok"), foldtest.Repeat(5, "file%[1]d %[1]d kB ok")},
		"constant columns are said once": {
			pods, "[in every row: READY 1/1, STATUS Running]\nNAME AGE\n" + foldtest.Repeat(10, "web-%02[1]d %[1]dm"),
		},
		"one odd row keeps its column": {
			pods + "web-11   1/1     Evicted   1m\n",
			"[in every row: READY 1/1]\nNAME STATUS AGE\n" + foldtest.Repeat(10, "web-%02[1]d Running %[1]dm") + "web-11 Evicted 1m\n",
		},
		"an empty cell stays visible": {
			"NAME    PORT    OWNER\n" + foldtest.Repeat(4, "web%d            dev"), "NAME\tPORT\tOWNER\n" + foldtest.Repeat(4, "web%d\t\tdev"),
		},
		"text that does not line up": {ragged, ragged},
		"a column that is a tree":    {tree, tree},
		"a calendar":                 {calendar, calendar},
		"a diff of tables":           {foldtest.Repeat(6, "- row%d     x"), foldtest.Repeat(6, "- row%d     x")},
	} {
		t.Run(name, func(t *testing.T) { foldtest.Want(t, Fold, c.input, c.want) })
	}
}

func FuzzFold(f *testing.F) {
	foldtest.Fuzz(f, Fold, pods, "+----------+\n"+foldtest.Repeat(11, "Put%d  \t 900\t 0 B/op"))
}
