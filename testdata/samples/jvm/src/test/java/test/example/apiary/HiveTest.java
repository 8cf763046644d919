package test.example.apiary;

import static org.junit.Assert.assertEquals;

import java.util.Map;
import org.junit.Ignore;
import org.junit.Test;

public class HiveTest {
    @Test public void partJarCounts() { assertEquals(3, Hive.jars(700)); }

    @Test public void labelLinesUp() { assertEquals("clover    2031", Hive.label("clover", 2031)); }

    @Test public void queenlessHive() { assertEquals(0, Hive.queenAge(Map.of())); }

    @Ignore("no swarm model yet") @Test public void swarms() {}
}
