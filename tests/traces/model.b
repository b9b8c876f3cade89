// Makes every kind of choice that a trace records. `format-1.ron` must go on replaying, so never edit either file.
class Parcel { attributes: public boolean sent; }
object Box instanceof Parcel {}
object Crate instanceof Parcel {}

group Porters {
  activities: primitive_activity carry() { random: true; min_duration: 10; max_duration: 20; }
  workframes:
    workframe post {
      variables: forone(Parcel) parcel;
      detectables: detectable gone { detect((<Parcel>.sent = ?), dc: 50) then continue; }
      when(unknown(parcel.sent))
      do { carry(); conclude((parcel.sent = true), bc: 50, fc: 90); }
    }
    workframe sweep { do { carry(); } }
}

agent Ann memberof Porters {}
agent Bob memberof Porters {}
