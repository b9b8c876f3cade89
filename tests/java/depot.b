package depot;

class Box {
    attributes:
        public double weight;
        public string label;
}

class Barrel {}

object Crate instanceof Box {
    initial_beliefs:
        (current.weight = 0.1);
}

object Case instanceof Box {}

agent Cart {
    attributes:
        public int got;
        public Box load;
        public map stops;
    relations:
        public Box tows;
    initial_beliefs:
        (current.load = Crate);
        (current.stops(10) = "dock");
        (current.stops(2) = Case);
        (current.stops(3) = unknown);
        (current tows Crate);
        (current tows Case is false);
    activities:
        java work(int n, int out) { max_duration: 5; class: "CLASS"; }
    workframes:
        workframe once {
            repeat: false;
            variables:
                forone(int) out;
            do {
                work(41, out);
                conclude((current.got = out));
            }
        }
}
