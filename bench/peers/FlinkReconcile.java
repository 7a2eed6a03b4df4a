import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.co.KeyedCoProcessFunction;
import org.apache.flink.util.Collector;

/** The twin of ../reconcile.cpp. */
public final class FlinkReconcile {
  public static void main(String[] args) throws Exception {
    FlinkJob.measure(args, FlinkReconcile::build);
  }

  private static DataStream<Long> build(StreamExecutionEnvironment env, long events) {
    return FlinkJob.timedOrders(env, events / 2)
        .connect(FlinkJob.timedPayments(env, events / 2))
        .keyBy(order -> order.id, payment -> payment.order)
        .process(new Reconcile());
  }

  private static final class Reconcile
      extends KeyedCoProcessFunction<Long, Input.Order, Input.Payment, Long> {
    private static final long PATIENCE_MILLISECONDS = 5000;

    private transient ValueState<Input.Order> waitingOrder;
    private transient ValueState<Input.Payment> waitingPayment;

    @Override
    public void open(OpenContext context) {
      waitingOrder =
          getRuntimeContext().getState(new ValueStateDescriptor<>("order", Input.Order.class));
      waitingPayment =
          getRuntimeContext().getState(new ValueStateDescriptor<>("payment", Input.Payment.class));
    }

    @Override
    public void processElement1(Input.Order order, Context context, Collector<Long> out)
        throws Exception {
      Input.Payment payment = waitingPayment.value();
      if (payment == null) {
        waitingOrder.update(order);
        context.timerService().registerEventTimeTimer(order.time + PATIENCE_MILLISECONDS);
      } else {
        waitingPayment.clear();
        context.timerService().deleteEventTimeTimer(payment.time + PATIENCE_MILLISECONDS);
        out.collect(Input.pairDigest(order, payment));
      }
    }

    @Override
    public void processElement2(Input.Payment payment, Context context, Collector<Long> out)
        throws Exception {
      Input.Order order = waitingOrder.value();
      if (order == null) {
        waitingPayment.update(payment);
        context.timerService().registerEventTimeTimer(payment.time + PATIENCE_MILLISECONDS);
      } else {
        waitingOrder.clear();
        context.timerService().deleteEventTimeTimer(order.time + PATIENCE_MILLISECONDS);
        out.collect(Input.pairDigest(order, payment));
      }
    }

    @Override
    public void onTimer(long time, OnTimerContext context, Collector<Long> out) {
      waitingOrder.clear();
      waitingPayment.clear();
      out.collect(time);
    }
  }
}
