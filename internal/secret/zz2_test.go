package secret

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8";"time";"sort"
)

func TestZY(t *testing.T) {
	files, fl, size := 0, 0, 0
	for _, g := range strings.Fields(os.Getenv("G")) {
		filepath.WalkDir(g, func(f string, e fs.DirEntry, err error) error {
			if err != nil || !e.Type().IsRegular() || strings.Contains(f, "test") || strings.Contains(f, "modernc") {
				return nil
			}
			if i, _ := e.Info(); i.Size() > 2e6 {
				return nil
			}
			b, _ := os.ReadFile(f)
			if bytes.IndexByte(b, 0) >= 0 || !utf8.Valid(b) {
				return nil
			}
			files++
			size += len(b)
			b = withoutColour(b)
			n := 0
			for s := range find(b) {
				n++
				a := max(bytes.LastIndexByte(b[:s.start], '\n')+1, s.start-45)
				e := min(upTo(b, s.end, "\n"), s.end+15)
				fmt.Printf("%s«%.40s»%s\n", strings.TrimLeft(string(b[a:s.start]), " \t"), strings.ReplaceAll(string(b[s.start:s.end]), "\n", "|"), b[s.end:e])
				if n > 2 {
					break
				}
			}
			if n > 0 {
				fl++
			}
			return nil
		})
	}
	fmt.Println("== flagged", fl, "of", files, size>>20, "MB")
}
func BenchmarkZX(b *testing.B){ for _,n:=range []string{"all.txt","go.g"}{ d,_:=os.ReadFile("/tmp/team/ledger-x/"+n); d=bytes.Repeat(d,12)[:8000000]; b.Run(n,func(b *testing.B){for b.Loop(){for range find(d){}}})}}
func TestZQ(t *testing.T){
 var ps []string; for _,g:=range clueIndex().groups{for _,c:=range g{ps=append(ps,c.text)}}
 ps=append(ps,"password","API_KEY","--password","BEGIN PRIVATE KEY-----","value")
 gl:=[]string{"","=",":"," ","\"","'","\\","-","_",".",",",">","=\"","=\\\"",": ","a","1","\n","+","/","%","$","=$",";","\t","(","=a(","='","@"}
 type r struct{s string;d time.Duration}; var rs []r
 for _,p:=range ps{for _,a:=range gl{for _,c:=range []string{"","-"," ","\\","a","\"","."}{ s:=p+a+c; x:=bytes.Repeat([]byte(s),40000/len(s)); best:=time.Hour; for range 2{t0:=time.Now(); for range find(x){}; best=min(best,time.Since(t0))}; rs=append(rs,r{s,best})}}}
 sort.Slice(rs,func(i,j int)bool{return rs[i].d>rs[j].d}); for _,x:=range rs[:25]{fmt.Printf("%q %v per 8MB\n",x.s,x.d*200)}
}
