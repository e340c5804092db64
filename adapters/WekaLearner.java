// Runs a Weka classifier or regressor for Instar. src/exec/protocol.h describes the messages, and
// src/tabular/subjects/adapter.h the requests.
// It is compiled against the user's own weka.jar, so it keeps to what Weka 3.6 and later versions share.

import java.io.DataInputStream;
import java.io.EOFException;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.reflect.Constructor;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.DoubleBuffer;
import java.nio.IntBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import weka.classifiers.Classifier;
import weka.core.Attribute;
import weka.core.Capabilities.Capability;
import weka.core.FastVector;
import weka.core.Instance;
import weka.core.Instances;
import weka.core.OptionHandler;
import weka.core.Utils;
import weka.core.WeightedInstancesHandler;

@SuppressWarnings({"deprecation", "rawtypes", "unchecked"})
public class WekaLearner {
    private static final int ABSTAINED = -1;
    // Weka itself takes numbers this close to be equal.
    private static final double TIE_MARGIN = 1e-6;
    private static final double NEAR_MARGIN = 0.01;
    // Bits of a prediction's tie, as in src/tabular/answers.h.
    private static final int TIE_MARKED = 1, TIE_NEARLY = 16;

    private String className;
    private String[] options;
    private Constructor<?> rowMaker;
    private boolean isRegressor;

    public static void main(String[] arguments) throws IOException {
        WekaLearner learner = new WekaLearner();
        try (DataInputStream requests = new DataInputStream(new FileInputStream("/dev/fd/3"));
                OutputStream replies = new FileOutputStream("/dev/fd/4")) {
            while (true) {
                byte[] request = new byte[Math.toIntExact(Long.reverseBytes(requests.readLong()))];
                requests.readFully(request);
                byte[] reply = learner.answer(ByteBuffer.wrap(request).order(ByteOrder.nativeOrder()));
                ByteBuffer frame = ByteBuffer.allocate(Long.BYTES + reply.length).order(ByteOrder.LITTLE_ENDIAN);
                replies.write(frame.putLong(reply.length).put(reply).array());
            }
        } catch (EOFException closed) {
            System.exit(0);
        }
    }

    private byte[] answer(ByteBuffer request) {
        List<String> words = texts(block(request));
        try {
            switch (words.get(0)) {
                case "load":
                    return load(words.subList(1, words.size()));
                case "study":
                    return study(words.get(2), texts(block(request)));
                default:
                    return fit(request);
            }
        } catch (Throwable thrown) {
            Arrays.stream(thrown.getStackTrace())
                    .takeWhile(frame -> !frame.getClassName().equals(WekaLearner.class.getName()))
                    .limit(5)
                    .forEach(frame -> System.err.println("  at " + frame));
            return reply("failure", "threw " + thrown.toString().strip());
        }
    }

    private byte[] load(List<String> words) throws ReflectiveOperationException {
        className = words.get(0);
        options = words.subList(1, words.size()).toArray(new String[0]);
        Class<?> row = Instance.class.isInterface() ? Class.forName("weka.core.DenseInstance") : Instance.class;
        rowMaker = row.getConstructor(double.class, double[].class);
        try {
            freshModel();
            return reply("result", "");
        } catch (Exception refused) {
            return reply("mistake", "Weka cannot make " + className + ": " + refused.getMessage().strip());
        }
    }

    private Classifier freshModel() throws Exception {
        return (Classifier) Utils.forName(Classifier.class, className, options.clone());
    }

    private byte[] study(String task, List<String> classes) throws Exception {
        Classifier model = freshModel();
        boolean takesClasses = model.getCapabilities().handles(Capability.BINARY_CLASS)
                || model.getCapabilities().handles(Capability.NOMINAL_CLASS);
        isRegressor = task.equals("regression") || task.equals("auto") && !takesClasses;
        if (task.equals("transform")) {
            return reply("mistake", "a Weka subject classifies or regresses; its filters cannot be tested");
        }
        try {
            classes.stream().filter(label -> isRegressor).forEach(Double::parseDouble);
        } catch (NumberFormatException notNumbers) {
            return reply("mistake", className + " is a regressor, but the labels are not all numbers; check `label`");
        }
        return reply("result", "", utf8(describe(model)));
    }

    private String describe(Classifier model) {
        String[] resolved = model instanceof OptionHandler ? ((OptionHandler) model).getOptions() : options;
        String settings = Arrays.stream(resolved)
                .filter(option -> !option.isEmpty())
                .map(WekaLearner::jsonText)
                .collect(Collectors.joining(",", "[", "]"));
        return "{\"class_name\":" + jsonText(model.getClass().getName()) + ",\"settings\":" + settings
                + ",\"takes_weights\":" + (model instanceof WeightedInstancesHandler)
                + ",\"task\":" + jsonText(isRegressor ? "regression" : "classification")
                + ",\"gives_probabilities\":" + !isRegressor + ",\"reports_ties\":true}";
    }

    private byte[] fit(ByteBuffer request) throws Exception {
        List<String> classes = texts(block(request));
        DoubleBuffer trainCells = block(request).asDoubleBuffer();
        IntBuffer labels = block(request).asIntBuffer();
        DoubleBuffer weights = block(request).asDoubleBuffer();
        int testRows = Math.toIntExact(block(request).getLong());
        DoubleBuffer testCells = block(request).asDoubleBuffer();
        Instances train = emptyTable(request, classes);
        Instances test = new Instances(train, testRows);
        while (labels.hasRemaining()) {
            double label = isRegressor ? Double.parseDouble(classes.get(labels.get())) : labels.get();
            addRow(train, trainCells, label, weights.hasRemaining() ? weights.get() : 1);
        }
        Classifier model = freshModel();
        model.buildClassifier(train);

        ByteBuffer predictions = ByteBuffer.allocate(testRows * 2 * Integer.BYTES).order(ByteOrder.nativeOrder());
        int width = isRegressor ? 1 : classes.size();
        ByteBuffer scores = ByteBuffer.allocate(testRows * width * Double.BYTES).order(ByteOrder.nativeOrder());
        for (int row = 0; row < testRows; row++) {
            addRow(test, testCells, Double.NaN, 1);
            double label = model.classifyInstance(test.lastInstance());
            boolean abstained = Double.isNaN(label);
            double[] own = isRegressor ? new double[] {label}
                    : abstained ? new double[width] : model.distributionForInstance(test.lastInstance());
            predictions.putInt(abstained ? ABSTAINED : isRegressor ? 0 : (int) label);
            predictions.putInt(isRegressor ? 0 : tieWord(own));
            Arrays.stream(Arrays.copyOf(own, width)).forEach(scores::putDouble);
        }
        String contents = "{\"" + (isRegressor ? "scores" : "probabilities") + "\":" + testRows * width + "}";
        return reply("result", "", predictions.array(), utf8(contents), scores.array());
    }

    private static int tieWord(double[] probabilities) {
        if (bestTwoAreWithin(TIE_MARGIN, probabilities)) {
            return TIE_MARKED;
        }
        return bestTwoAreWithin(NEAR_MARGIN, probabilities) ? TIE_NEARLY : 0;
    }

    private static boolean bestTwoAreWithin(double margin, double[] probabilities) {
        double best = Arrays.stream(probabilities).max().orElse(0);
        return best > 0 && Arrays.stream(probabilities).filter(each -> best - each <= margin).count() > 1;
    }

    private Instances emptyTable(ByteBuffer columns, List<String> classes) {
        FastVector attributes = new FastVector();
        List<String> names = new ArrayList<>();
        while (columns.hasRemaining()) {
            List<String> column = texts(block(columns));
            String name = unusedName(column.get(0), names);
            boolean nominal = !column.get(1).equals("numeric");
            attributes.addElement(nominal ? nominal(name, column.subList(2, column.size())) : new Attribute(name));
        }
        String target = unusedName("class", names);
        attributes.addElement(isRegressor ? new Attribute(target) : nominal(target, classes));
        Instances table = new Instances("instar", attributes, 0);
        table.setClassIndex(table.numAttributes() - 1);
        return table;
    }

    private static String unusedName(String wanted, List<String> used) {
        String name = wanted;
        while (used.contains(name)) {
            name += "_";
        }
        used.add(name);
        return name;
    }

    private static Attribute nominal(String name, List<String> values) {
        FastVector declared = new FastVector();
        values.forEach(declared::addElement);
        return new Attribute(name, declared);
    }

    private void addRow(Instances table, DoubleBuffer cells, double label, double weight) throws Exception {
        double[] values = new double[table.numAttributes()];
        cells.get(values, 0, table.classIndex());
        values[table.classIndex()] = label;
        table.add((Instance) rowMaker.newInstance(weight, values));
    }

    private static byte[] reply(String kind, String text, byte[]... blocks) {
        List<byte[]> all = new ArrayList<>(Arrays.asList(blocks));
        all.add(0, utf8(kind + "\0" + text + "\0"));
        int size = all.stream().mapToInt(block -> Long.BYTES + block.length).sum();
        ByteBuffer message = ByteBuffer.allocate(size).order(ByteOrder.nativeOrder());
        all.forEach(block -> message.putLong(block.length).put(block));
        return message.array();
    }

    private static ByteBuffer block(ByteBuffer request) {
        int size = Math.toIntExact(request.getLong());
        ByteBuffer block = request.slice().limit(size).order(request.order());
        request.position(request.position() + size);
        return block;
    }

    private static List<String> texts(ByteBuffer block) {
        String[] texts = StandardCharsets.UTF_8.decode(block).toString().split("\0", -1);
        return Arrays.asList(texts).subList(0, texts.length - 1);
    }

    private static String jsonText(String text) {
        return text.chars().mapToObj(unit -> String.format("\\u%04x", unit)).collect(Collectors.joining("", "\"", "\""));
    }

    private static byte[] utf8(String text) {
        return text.getBytes(StandardCharsets.UTF_8);
    }
}
