import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;

/** Formats a node's storage if it is new, then runs it: one JVM start where Kafka takes two. */
public class Node {
    /** The arguments are the properties file, the data folder, then StorageTool's arguments. */
    public static void main(String[] args) throws Exception {
        Thread watcher = new Thread(Node::haltWithParent);
        watcher.setDaemon(true);
        watcher.start();
        if (!Files.exists(Path.of(args[1], "meta.properties"))) {
            kafka.tools.StorageTool.execute(Arrays.copyOfRange(args, 2, args.length), System.out);
        }
        kafka.Kafka.main(new String[] {args[0]});
    }

    /** Standard input ends when the parent dies, however it dies: no broker is left behind. */
    static void haltWithParent() {
        try {
            System.in.transferTo(OutputStream.nullOutputStream());
        } catch (java.io.IOException broken) {
            // A broken pipe means the same.
        }
        Runtime.getRuntime().halt(1);
    }
}
