project('sluice', 'cpp')
flow = executable('flow_test', 'flow_test.cpp', dependencies: dependency('gtest', main: true))
foreach name : ['IsNeverNegative', 'GrowsWithWidth']
  foreach head : range(14)
    test(f'@name@ at head @head@', flow, args: f'--gtest_filter=*@name@/@head@')
  endforeach
endforeach
test('rounds to nearest', flow, args: '--gtest_filter=*Nearest')
